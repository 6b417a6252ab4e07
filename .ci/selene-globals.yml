globals:
  game:
    any: true

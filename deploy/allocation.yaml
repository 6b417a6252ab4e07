# `kubectl create -f deploy/allocation.yaml -o yaml` takes a ready server, and prints its address and port.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: boresight
      # A draining server takes no players. Keep this in every selector, above all in those for allocated servers.
      matchExpressions:
        - { key: agones.dev/sdk-draining, operator: DoesNotExist }
  metadata:
    annotations:
      boresight/map: arena

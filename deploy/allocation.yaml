# `kubectl create -f deploy/allocation.yaml -o yaml` takes a ready server, and prints its address and port.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: boresight
  metadata:
    annotations:
      boresight/map: arena

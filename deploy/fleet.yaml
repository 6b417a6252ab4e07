# Needs the secret `boresight`, with the keys `token-secret` and `admin-token`: see docs/fleet.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: boresight
data:
  server.toml: |
    [server]
    listen = "0.0.0.0:27500"
    max_players = 64
    workers = 1
    state = "/data/state"

    [admin]
    # Only the cluster's network reaches this port.
    listen = "0.0.0.0:27501"

    # [results]
    # url = "https://backend.example/results"

    [replays]
    folder = "/data/replays"
    max_size = "2GB"

    [log]
    format = "json"

    [agones]
    enabled = true
    single_match = true
---
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: boresight
spec:
  # There is no `replicas`: the autoscaler sets it, and applying this file again must not undo that.
  scheduling: Packed
  strategy:
    type: RollingUpdate
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 27500
      health:
        # Levels are prepared before the first ping.
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      lists:
        players:
          capacity: 64
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "27501"
        spec:
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
          containers:
            - name: server
              image: boresight:0.1.0
              args: [serve, --config, /etc/boresight/server.toml]
              env:
                - name: BORESIGHT_JOIN_TOKEN_SECRET
                  valueFrom:
                    secretKeyRef: { name: boresight, key: token-secret }
                - name: BORESIGHT_ADMIN_TOKEN
                  valueFrom:
                    secretKeyRef: { name: boresight, key: admin-token }
              resources:
                # No CPU limit: throttling makes ticks late.
                requests: { cpu: 500m, memory: 128Mi }
                limits: { memory: 512Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: config, mountPath: /etc/boresight, readOnly: true }
                - { name: data, mountPath: /data }
          volumes:
            - name: config
              configMap: { name: boresight }
            # Replays go with the pod. Mount shared storage here to keep them.
            - name: data
              emptyDir: {}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: boresight
spec:
  fleetName: boresight
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 50

# Four pods of 16 bots each, against the server that the config map `boresight-target` names: see docs/fleet.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: boresight-swarm
spec:
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
      containers:
        - name: swarm
          image: boresight:0.1.0
          args:
            - swarm
            - $(ADDRESS)
            - --fingerprint=$(FINGERPRINT)
            - --token-secret=/secrets/token-secret
            - --bots=16
            - --light
            - --ramp-up=10s
            - --duration=5m
            - --json
          envFrom:
            - configMapRef: { name: boresight-target }
          resources:
            requests: { cpu: 500m, memory: 128Mi }
          volumeMounts:
            - { name: secrets, mountPath: /secrets, readOnly: true }
      volumes:
        - name: secrets
          secret:
            secretName: boresight
            items:
              - { key: token-secret, path: token-secret }

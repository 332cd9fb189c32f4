apiVersion: apps/v1
kind: Deployment
metadata:
  name: sinewd
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: sinewd
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sinewd
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7470"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than the pause before stopping and the drain together.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: sinewd
      containers:
        - name: sinewd
          image: sinew
          command:
            - sinewd
            - --listen=0.0.0.0:7469
            - --listen=unix:/tmp/sinewd.sock
            - --tls-ca=/etc/sinew/tls/ca.crt
            - --tls-cert=/etc/sinew/tls/tls.crt
            - --tls-key=/etc/sinew/tls/tls.key
            - --metrics=0.0.0.0:7470
            - --drain-seconds=25
          ports:
            - name: grpc
              containerPort: 7469
            - name: metrics
              containerPort: 7470
          # The server sizes its threads and its memory budget from these limits.
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
            limits:
              cpu: "4"
              memory: 8Gi
          # The kubelet's gRPC probe cannot show a certificate, so these use the plain socket.
          startupProbe:
            exec:
              command: [sinew, ping, --server, "unix:/tmp/sinewd.sock"]
            periodSeconds: 2
            timeoutSeconds: 8
            failureThreshold: 30
          readinessProbe:
            exec:
              command: [sinew, ping, --server, "unix:/tmp/sinewd.sock"]
            periodSeconds: 10
            timeoutSeconds: 8
          livenessProbe:
            exec:
              command: [sinew, ping, --server, "unix:/tmp/sinewd.sock"]
            periodSeconds: 30
            timeoutSeconds: 8
          lifecycle:
            # Lets the Service forget this pod before it refuses calls.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /etc/sinew/tls
              readOnly: true
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tls
          secret:
            secretName: sinewd-tls
            defaultMode: 0440
        - name: tmp
          emptyDir:
            sizeLimit: 16Mi

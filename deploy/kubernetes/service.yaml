apiVersion: v1
kind: Service
metadata:
  name: sinewd
spec:
  selector:
    app.kubernetes.io/name: sinewd
  ports:
    - name: grpc
      port: 7469
      targetPort: grpc
      # Only the server can end mutual TLS, so a proxy must pass the bytes through.
      appProtocol: tcp

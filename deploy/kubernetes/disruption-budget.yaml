apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sinewd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: sinewd

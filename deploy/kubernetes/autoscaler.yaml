apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sinewd
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: sinewd
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
  behavior:
    # A replica that goes takes its cached uploads and bindings with it.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - type: Pods
          value: 1
          periodSeconds: 120

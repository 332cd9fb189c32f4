apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sinew
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  - name: sinew
    newName: sinew # Your registry's name for the image.
    newTag: 1.1.0

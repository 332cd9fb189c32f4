# Makes the server's secret from three files that you put beside this one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sinew
secretGenerator:
  - name: sinewd-tls
    type: kubernetes.io/tls
    files: [ca.crt, tls.crt, tls.key]
    options:
      disableNameSuffixHash: true

# Kubernetes would accept this Cache's StatefulSet, whose name has 56 characters, and never create its Pods.
apiVersion: cache.example.com/v1
kind: Cache
metadata:
  name: checkout-sessions-production-europe-west
spec:
  pools:
    - name: high-throughput
      replicas: 3

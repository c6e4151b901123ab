apiVersion: cache.example.com/v1
kind: Cache
metadata:
  name: sessions
spec:
  pools:
    - name: primary
      replicas: 3
  backup:
    schedule: "0 3 * * *"

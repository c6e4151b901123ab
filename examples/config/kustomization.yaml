namespace: cache-system
namePrefix: cache-operator-
resources:
  - crd/cache.example.com_caches.yaml
  - rbac/role.yaml
  - policy

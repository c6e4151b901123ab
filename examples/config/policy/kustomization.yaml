resources:
  - cache.example.com_caches_policy.yaml
configurations:
  - kustomizeconfig.yaml

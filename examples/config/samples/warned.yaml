# This Cache is stored and runs. Its namespace and name are too long for the instance label, of which the policy warns.
apiVersion: cache.example.com/v1
kind: Cache
metadata:
  name: checkout-sessions-production
  namespace: team-checkout-payments-preview-pr-12345
spec:
  pools:
    - name: primary

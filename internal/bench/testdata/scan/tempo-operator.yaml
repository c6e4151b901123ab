# Model-labelled from the source. The type labelFile in scan_test.go explains the format.
repository: github.com/grafana/tempo-operator
commit: 049c8f2404158fbe719d908e0b918e9a0df3c643
config: |
  scan:
    helpers:
      - func: github.com/grafana/tempo-operator/internal/manifests/naming.DNSName
        template: "{param name | lower | replace . -}"
always:
  - TempoStack LabelValue {.metadata.name}
  - TempoStack ConfigMap tempo-{.metadata.name}
  - TempoStack Deployment;Service tempo-{.metadata.name}-compactor
  - TempoStack Deployment;Service;PodDisruptionBudget tempo-{.metadata.name}-distributor
  - TempoStack Deployment;Service;PodDisruptionBudget tempo-{.metadata.name}-querier
  - TempoStack Deployment;Service;PodDisruptionBudget tempo-{.metadata.name}-query-frontend
  - TempoStack StatefulSet;Service;PodDisruptionBudget tempo-{.metadata.name}-ingester
  - TempoStack Service tempo-{.metadata.name}-gossip-ring
  - TempoStack Service tempo-{.metadata.name}-query-frontend-discovery
  - TempoMonolithic LabelValue {.metadata.name}
  - TempoMonolithic StatefulSet tempo-{.metadata.name}
  - TempoMonolithic ConfigMap tempo-{.metadata.name}-config
bySpec:
  - TempoStack ServiceAccount tempo-{.metadata.name}
  - TempoStack Deployment;Service;PodDisruptionBudget;NetworkPolicy tempo-{.metadata.name}-metrics-generator
  - TempoStack Deployment;Service;PodDisruptionBudget;NetworkPolicy;ConfigMap;Secret;ServiceAccount;Ingress;Subdomain tempo-{.metadata.name}-gateway
  - TempoStack Ingress;ServiceAccount tempo-{.metadata.name}-query-frontend
  - TempoStack Role;RoleBinding tempo-{.metadata.name}-metrics-reader
  - TempoStack NetworkPolicy;Subdomain tempo-{.metadata.name}-compactor
  - TempoStack NetworkPolicy;Subdomain tempo-{.metadata.name}-distributor
  - TempoStack NetworkPolicy;Subdomain tempo-{.metadata.name}-ingester
  - TempoStack NetworkPolicy;Subdomain tempo-{.metadata.name}-querier
  - TempoStack NetworkPolicy;Subdomain tempo-{.metadata.name}-query-frontend
  - TempoStack NetworkPolicy tempo-{.metadata.name}-gossip
  - TempoStack NetworkPolicy tempo-{.metadata.name}-ingress-to-operand-metrics
  - TempoStack Subdomain {.metadata.name}
  - TempoStack Subdomain {.metadata.name}-prometheus-rule
  - TempoStack VolumeName {.metadata.name}-ui-oauth-proxy-tls
  - TempoStack VolumeName {.spec.template.distributor.tls.caName}
  - TempoStack VolumeName {.spec.template.distributor.tls.certName}
  - TempoMonolithic ServiceAccount;Service;Subdomain tempo-{.metadata.name}
  - TempoMonolithic Service;Ingress;Subdomain tempo-{.metadata.name}-jaegerui
  - TempoMonolithic Service;ConfigMap;Secret tempo-{.metadata.name}-gateway
  - TempoMonolithic Subdomain {.metadata.name}
  - TempoMonolithic Subdomain {.metadata.name}-prometheus-rule
  - TempoMonolithic VolumeName {.metadata.name}-ui-oauth-proxy-tls
otherwise:
  - TempoStack ClusterRole;ClusterRoleBinding tempo-{.metadata.name}-gateway-{.metadata.namespace}
  - TempoStack ConfigMap tempo-{.metadata.name}-gateway-cabundle
  - TempoStack ConfigMap tempo-{.metadata.name}-serving-cabundle
  - TempoStack ConfigMap;VolumeName tempo-{.metadata.name}-ca-bundle
  - TempoStack Secret tempo-{.metadata.name}-signing-ca
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-compactor-mtls
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-distributor-mtls
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-gateway-mtls
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-ingester-mtls
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-metrics-generator-mtls
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-querier-mtls
  - TempoStack Secret;VolumeName tempo-{.metadata.name}-query-frontend-mtls
  - TempoStack NetworkPolicy tempo-{.metadata.name}-allow-dns
  - TempoStack NetworkPolicy tempo-{.metadata.name}-allow-dns-openshift
  - TempoStack Job chown-{.metadata.name}
  - TempoMonolithic ClusterRole;ClusterRoleBinding tempo-{.metadata.name}-gateway-{.metadata.namespace}
  - TempoMonolithic ConfigMap;VolumeName tempo-{.metadata.name}-serving-cabundle
  - TempoMonolithic VolumeName tempo-{.metadata.name}-gateway-serving-cert
confirmed:
  - TempoMonolithic AnnotationKey serviceaccounts.openshift.io/oauth-redirectreference.{.spec.multitenancy.authentication[*].tenantName}
  - TempoStack AnnotationKey serviceaccounts.openshift.io/oauth-redirectreference.{.spec.tenants.authentication[*].tenantName}

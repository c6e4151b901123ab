package kube

import "k8s.io/apiserver/pkg/cel/environment"

// PolicyEnvironment has the functions that this server allows in a new admission policy.
func (v Version) PolicyEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(v.compatibility())
}

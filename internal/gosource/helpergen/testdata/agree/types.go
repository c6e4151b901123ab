// +groupName=example.com
package v1

type Spec struct {
	*Common `json:",inline"`
	// +kubebuilder:validation:MaxLength=80
	Free string `json:"free,omitempty"`
	// +kubebuilder:validation:MaxLength=80
	Opt *string `json:"opt,omitempty"`
	// +kubebuilder:default=main
	// +kubebuilder:validation:MaxLength=80
	Role string `json:"role,omitempty"`
	Mode Mode   `json:"mode"`
	// +kubebuilder:validation:Minimum=0
	Port     int32   `json:"port"`
	Shard    int32   `json:"shard,omitempty"`
	Count    *int32  `json:"count,omitempty"`
	Replicas int32   `json:"replicas"`
	Backup   *Backup `json:"backup,omitempty"`
	// +kubebuilder:validation:MaxItems=4
	Pools []Pool `json:"pools,omitempty"`
	// +kubebuilder:validation:MaxProperties=4
	Cells map[string]Cell `json:"cells,omitempty"`
	// +kubebuilder:validation:MaxItems=4
	// +kubebuilder:validation:items:MaxLength=80
	Tags []string `json:"tags,omitempty"`
}

type Common struct {
	// +kubebuilder:validation:MaxLength=80
	Team string `json:"team,omitempty"`
}

// +kubebuilder:validation:Enum=fast;Slow;read_only
type Mode string

type Backup struct {
	// +kubebuilder:validation:MaxLength=80
	Bucket string `json:"bucket"`
}

type Pool struct {
	// +kubebuilder:validation:MaxLength=80
	Name string `json:"name"`
	// +kubebuilder:validation:MaxLength=80
	Alias string `json:"alias,omitempty"`
}

type Cell struct {
	// +kubebuilder:validation:MaxLength=80
	Zone string `json:"zone"`
}

type Status struct {
	Hash string `json:"hash,omitempty"`
	// +kubebuilder:validation:Enum=Running;Failed
	Phase string `json:"phase,omitempty"`
}

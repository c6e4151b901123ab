//go:build tools

// Package hack pins the modules that the packages of this repository build on.
package hack

import (
	_ "github.com/google/cel-go/cel"
	_ "github.com/rogpeppe/go-internal/testscript"
	_ "github.com/spf13/cobra"
	_ "go.yaml.in/yaml/v3"
	_ "golang.org/x/sync/errgroup"
	_ "golang.org/x/term"
	_ "golang.org/x/tools/go/packages"
	_ "golang.org/x/tools/go/ssa/ssautil"
	_ "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	_ "k8s.io/apiextensions-apiserver/test/integration/fixtures"
	_ "k8s.io/apiserver/pkg/storage/etcd3/testserver"
	_ "pgregory.net/rapid"
	_ "sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	_ "sigs.k8s.io/controller-tools/pkg/crd"
	_ "sigs.k8s.io/controller-tools/pkg/deepcopy"
	_ "sigs.k8s.io/controller-tools/pkg/genall/help/pretty"
	_ "sigs.k8s.io/controller-tools/pkg/rbac"
	_ "sigs.k8s.io/controller-tools/pkg/schemapatcher"
	_ "sigs.k8s.io/controller-tools/pkg/webhook"
)

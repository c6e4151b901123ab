// The operator for Caches. It reaches the cluster of the current kubeconfig, or the one that it runs in.
package main

import (
	"os"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/namesake/namesake/examples/internal/controller"
)

func main() {
	ctrl.SetLogger(zap.New())
	if err := run(); err != nil {
		ctrl.Log.Error(err, "the operator stopped")
		os.Exit(1)
	}
}

func run() error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := controller.NewManager(config, ctrl.Options{})
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}

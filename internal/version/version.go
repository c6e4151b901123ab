// Package version says which Namesake, and which libraries, a binary was built from.
//
// It reads the build information that the go command embeds, and knows nothing else.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

const (
	namesakeModule        = "github.com/namesake/namesake"
	controllerToolsModule = "sigs.k8s.io/controller-tools"
	kubernetesModule      = "k8s.io/apiextensions-apiserver"
)

// release is set by the linker for archives, which are not built from a module version:
// -ldflags "-X github.com/namesake/namesake/internal/version.release=v1.2.3".
var release string

// Namesake returns our own version, which is "(devel)" in a plain build of a checkout.
func Namesake() string {
	if release != "" {
		return release
	}
	return ofModule(namesakeModule)
}

// ControllerTools returns the version of the controller-gen whose output we reproduce.
func ControllerTools() string { return ofModule(controllerToolsModule) }

// Text is what --version prints for a program.
func Text(program string) string {
	return fmt.Sprintf("%s %s\ncontroller-tools %s\nKubernetes libraries %s\n%s %s/%s\n",
		program, Namesake(), ControllerTools(), ofModule(kubernetesModule), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func ofModule(path string) string {
	info, _ := debug.ReadBuildInfo()
	return find(info, path)
}

func find(info *debug.BuildInfo, path string) string {
	if info == nil {
		return "(unknown)"
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path != path {
			continue
		}
		if m.Replace != nil && m.Replace.Version != "" {
			return m.Replace.Version
		}
		if m.Version != "" {
			return m.Version
		}
	}
	return "(unknown)"
}

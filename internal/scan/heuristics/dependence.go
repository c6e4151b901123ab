package heuristics

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/schema"
)

var pauseSwitch = newPattern(`(?i)pause|suspend|in.?progress|^management(State)?$|^managedBy$|unmanaged|(skip|disable|ignore|stop|no).?reconcil|reconcil.*(skip|disable)`)

// isPauseSwitch reports whether a field directly below spec, or an annotation, tells the controller to leave a resource
// alone for now. That is no condition for a name: the resource cannot be renamed when the pause ends.
func isPauseSwitch(name string) bool { return pauseSwitch.MatchString(name) }

var (
	settingFunctions  = newPattern(`^os\.|^flag\.|/pflag\.|/viper\.|featuregate\.|/discovery\.|RESTMapper\.|\.IsNoMatchError$|[fF]eature|onfig\.FromContext`)
	metadataFunctions = newPattern(`\.(Has|Get|Is)\w*(Annotation|Label)\w*$|/(annotations|labels)\.(Has|Get|Is)`)
	progressFunctions = newPattern(`^time\.|^sync\b|/workqueue\.|/tools/cache\.|/listers/|/api/errors\.|^errors\.|/clock\.|/reconcile\.Result\.IsZero$`)
)

// dependenceOfCall guesses what decides the result of a call whose body is not run.
func dependenceOfCall(m *interp.Machine, in interp.Invocation) interp.Dependence {
	if settingFunctions.MatchString(in.Name) {
		return interp.OnSetting
	}
	if metadataFunctions.MatchString(in.Name) && isGivenResource(in) && !asksForPause(in) {
		return interp.OnResource
	}
	if looksForInstalled(in) || strings.Contains(in.Name, "errors.Is") && m.DependenceOf(in.Args[:min(len(in.Args), 1)]...) == interp.OnSetting {
		return interp.OnSetting
	}
	if takesContext(in) || progressFunctions.MatchString(in.Name) {
		return interp.OnProgress
	}
	return m.DependenceOf(in.Args...)
}

// takesContext matches a function that talks to something outside the program.
func takesContext(in interp.Invocation) bool {
	return slices.ContainsFunc(slices.Collect(in.Signature.Params().Variables()), func(p *types.Var) bool {
		return gotypes.IsNamed(p.Type(), "context", "Context")
	})
}

// looksForInstalled matches a Get by a fixed name, which is how a controller finds out whether a CRD or an add-on is there.
func looksForInstalled(in interp.Invocation) bool {
	return strings.HasSuffix(in.Name, ".Get") && slices.ContainsFunc(in.Args, func(arg interp.Value) bool {
		key, ok := interp.Sole[*interp.Record](arg)
		if !ok {
			return false
		}
		name, isFixed := interp.ConstString(key.Fields[gotypes.FieldIndex(key.Typ, "Name")])
		return isFixed && name != "" && !interp.Derived(arg)
	})
}

// dependenceOfMember guesses what decides a field of a struct from outside the resource.
func dependenceOfMember(owner *interp.Symbol, field string) (interp.Dependence, bool) {
	if gotypes.IsReconcileResult(owner.Typ) && strings.HasPrefix(field, "Requeue") {
		return interp.OnProgress, true
	}
	return interp.OnSetting, isSetting(owner, field)
}

// isSetting reports whether a field of a fetched object is the choice of whoever runs the cluster.
func isSetting(owner *interp.Symbol, field string) bool {
	// The symbol of an embedded ObjectMeta is named after the object's type.
	isOfCluster := gotypes.IsNamed(owner.Typ, gotypes.MetaPackage, "ObjectMeta") && (owner.Name == "Namespace" || owner.Name == "Node")
	return isOfCluster && (field == "Labels" || field == "Annotations") || field == "Data" && gotypes.IsNamed(owner.Typ, gotypes.CorePackage, "ConfigMap")
}

// isGivenResource reports whether a call's first argument comes from one of the project's resources.
func isGivenResource(in interp.Invocation) bool {
	return len(in.Args) > 0 && interp.Derived(in.Args[0])
}

func asksForPause(in interp.Invocation) bool {
	return isPauseSwitch(in.Method) || slices.ContainsFunc(in.Args, func(arg interp.Value) bool {
		word, _ := interp.ConstString(arg)
		return isPauseSwitch(word)
	})
}

// dependenceOfParameter guesses what an entry point is given: a controller holds its settings, and is asked about one object.
func dependenceOfParameter(fn *ssa.Function, index int) interp.Dependence {
	if _, name := gotypes.NameOf(fn.Params[index].Type()); name == "Request" {
		return interp.OnProgress
	}
	if index == 0 && fn.Signature.Recv() != nil {
		return interp.OnSetting
	}
	return interp.OnUnknown
}

// dependenceOfEntry guesses what decides whether a map has a key, and its value.
func dependenceOfEntry(m *interp.Machine, t *interp.Table, key *interp.Text) interp.Dependence {
	word, constant := key.Constant()
	d := max(m.DependenceOfTerm(0, t), m.DependenceOfTerm(0, key))
	isCache := !constant && t.Base != nil && m.DependenceOfSymbol(t.Base) == interp.OnSetting
	if isCache || isPauseSwitch(word) {
		return interp.OnProgress
	}
	return d
}

// userMetadata lists the fields of metadata that a user chooses.
var userMetadata = []string{"name", "generateName", "namespace", "labels", "annotations"}

func dependenceOfField(path schema.Path) interp.Dependence {
	switch {
	case len(path) == 0 || path[0].Name == "status":
		// A library that is given a whole resource can only read its metadata and its conditions.
		return interp.OnProgress
	case path[0].Name == "metadata" && (len(path) == 1 || !slices.Contains(userMetadata, path[1].Name)):
		return interp.OnProgress
	case len(path) == 2 && isPauseSwitch(path[1].Name):
		return interp.OnProgress
	}
	return interp.OnResource
}

// dependenceOfType guesses what decides which of its implementations an interface holds. A list of steps or builders
// is taken to hold one of each, and code for several kinds to serve each.
func dependenceOfType(m *interp.Machine, s *interp.Symbol, implementations []types.Type) interp.Dependence {
	if s.IsItem || gotypes.IsObjectType(gotypes.Pointee(implementations[0])) {
		return interp.OnProgress
	}
	return m.DependenceOfSymbol(s)
}

var byproducts = []string{"Pod", "PersistentVolumeClaim", "PersistentVolume", "Endpoints", "EndpointSlice", "ReplicaSet", "ControllerRevision", "Node", "Namespace"}

func isByproduct(typ types.Type) bool {
	_, name := gotypes.NameOf(typ)
	return slices.Contains(byproducts, name)
}

var mishaps = newPattern(`(?i)fail|abort|error|cancel|degraded`)

// IsMishap reports whether a phase, condition or field of the status is one that a resource may never get to.
func IsMishap(word string) bool { return mishaps.MatchString(word) }

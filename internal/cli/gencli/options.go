package gencli

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/namesake/namesake/generator"
	"github.com/namesake/namesake/internal/suggest"
)

var generators = map[string]genall.Generator{
	"applyconfiguration": applyconfiguration.Generator{},
	"crd":                generator.CRD{},
	"object":             generator.Object{},
	"policy":             generator.Policy{},
	"rbac":               rbac.Generator{},
	"schemapatch":        schemapatcher.Generator{},
	"webhook":            webhook.Generator{},
}

var outputRules = map[string]genall.OutputRule{
	"artifacts": genall.OutputArtifacts{},
	"dir":       genall.OutputToDirectory(""),
	"none":      genall.OutputToNothing,
	"stdout":    genall.OutputToStdout,
}

// optionRegistry defines the arguments of the command. They have the syntax of markers, less the plus.
func optionRegistry() (*markers.Registry, error) {
	options := map[string]genall.HasHelp{}
	for name, gen := range generators {
		options[name] = gen.(genall.HasHelp)
	}
	for ruleName, rule := range outputRules {
		options["output:"+ruleName] = rule.(genall.HasHelp)
		for name := range generators {
			options["output:"+name+":"+ruleName] = rule.(genall.HasHelp)
		}
	}
	reg := &markers.Registry{}
	for name, option := range options {
		def, err := markers.MakeDefinition(name, markers.DescribesPackage, option)
		if err != nil {
			return nil, err
		}
		if err := reg.Register(def); err != nil {
			return nil, err
		}
		reg.AddHelp(def, option.Help())
	}
	return reg, genall.RegisterOptionsMarkers(reg)
}

// job is one generator, with the place for its output.
type job struct {
	name      string
	generator genall.Generator
	output    genall.OutputRule
}

// plan is what the arguments ask for.
type plan struct {
	paths []string
	jobs  []job
}

// parseOptions reads arguments as genall does, which cannot be asked without its loading the packages too.
func parseOptions(reg *markers.Registry, args []string) (*plan, error) {
	var p plan
	outputs := map[string]genall.OutputRule{} // by generator, and by "" for all the others
	for _, arg := range args {
		arg = strings.TrimPrefix(arg, "+")
		def := reg.Lookup("+"+arg, markers.DescribesPackage)
		if def == nil {
			return nil, fmt.Errorf("unknown option %q%s", arg, nearOption(reg, arg))
		}
		value, err := def.Parse("+" + arg)
		if err != nil {
			return nil, fmt.Errorf("unable to parse option %q: %w", arg, err)
		}
		switch value := value.(type) {
		case genall.Generator:
			if p.runs(def.Name) {
				return nil, fmt.Errorf("multiple instances of '%s' generator specified", def.Name)
			}
			p.jobs = append(p.jobs, job{name: def.Name, generator: value})
		case genall.OutputRule:
			parts := strings.Split(def.Name, ":")
			outputs[strings.Join(parts[1:len(parts)-1], "")] = value
		case genall.InputPaths:
			p.paths = append(p.paths, value...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if name != "" && !p.runs(name) {
			return nil, fmt.Errorf("non-invoked generator %q", name)
		}
	}
	for i := range p.jobs {
		j := &p.jobs[i]
		if j.output = outputs[j.name]; j.output == nil {
			j.output = outputs[""]
		}
		if j.output == nil {
			j.output = genall.OutputArtifacts{Config: genall.OutputToDirectory(filepath.Join("config", j.name))}
		}
	}
	return &p, nil
}

func (p *plan) runs(name string) bool {
	return slices.ContainsFunc(p.jobs, func(j job) bool { return j.name == name })
}

func (p *plan) generators() genall.Generators {
	var all genall.Generators
	for i := range p.jobs {
		all = append(all, &p.jobs[i].generator)
	}
	return all
}

func nearOption(reg *markers.Registry, arg string) string {
	var names []string
	for _, def := range reg.AllDefinitions() {
		names = append(names, def.Name)
	}
	slices.Sort(names)
	name, _, _ := strings.Cut(arg, "=")
	beforeArgument, _, _ := strings.Cut(name, ":")
	for _, word := range []string{name, beforeArgument} {
		if near, ok := suggest.Closest(word, names); ok {
			return fmt.Sprintf(": did you mean %q?", near)
		}
	}
	return ""
}

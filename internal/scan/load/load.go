// Package load turns Go package patterns into a program in SSA form, without compiling anything.
//
// Only the project's own packages get function bodies. Of its dependencies, just the declarations are
// checked, from source, so a cold build cache costs nothing. The package knows nothing of Kubernetes.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// Program is the code of one project.
type Program struct {
	SSA *ssa.Program
	// Dir is the absolute path of the directory that the patterns were resolved in.
	Dir string
	// Packages are the project's own, sorted by import path.
	Packages []*Package
}

// Package is a package whose function bodies are known.
type Package struct {
	SSA   *ssa.Package
	Files []*ast.File
	// Dir is the package's import path within its module.
	Dir string
	// Root is set when a pattern names the package, and not just an import.
	Root bool
	// Editable is unset for code in the module cache or in vendor/.
	Editable bool
}

// ErrNoPackages means that the patterns match nothing to scan.
var ErrNoPackages = errors.New("no Go packages match")

// Load reads the packages that the patterns name, as the go command resolves them in dir.
func Load(ctx context.Context, dir string, tags, patterns []string) (*Program, error) {
	// Given a relative directory, the go command resolves symbolic links, and the files would then seem to lie outside it.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	config := &packages.Config{
		Context: ctx,
		Dir:     dir,
		Mode:    packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
	}
	if len(tags) > 0 {
		config.BuildFlags = []string{"-tags=" + strings.Join(tags, ",")}
	}
	roots, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", strings.Join(patterns, " "), err)
	}
	roots = withoutTestSupport(roots)
	if len(roots) == 0 {
		return nil, fmt.Errorf("%w %s", ErrNoPackages, strings.Join(patterns, " "))
	}
	if err := listErrors(roots); err != nil {
		return nil, err
	}

	c := newChecker(roots)
	c.checkAll(roots)
	if err := c.failure(config); err != nil {
		return nil, err
	}
	program := c.build(roots)
	program.Dir = dir
	return program, nil
}

// withoutTestSupport drops packages that exist for tests: the objects that they build are fixtures, not
// children. They stay when the patterns name nothing else.
func withoutTestSupport(roots []*packages.Package) []*packages.Package {
	roots = slices.DeleteFunc(roots, func(p *packages.Package) bool { return len(p.GoFiles) == 0 && len(p.Errors) == 0 })
	if kept := slices.DeleteFunc(slices.Clone(roots), isTestSupport); len(kept) > 0 {
		return kept
	}
	return roots
}

var testDirs = []string{"test", "tests", "testing", "testutil", "testutils", "testhelper", "testhelpers", "e2e", "envtest", "fake", "fakes", "mock", "mocks"}

func isTestSupport(p *packages.Package) bool {
	return slices.ContainsFunc(strings.Split(dirOf(p), "/"), func(dir string) bool { return slices.Contains(testDirs, dir) })
}

func dirOf(p *packages.Package) string {
	if p.Module == nil {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(p.PkgPath, p.Module.Path), "/")
}

// ownership tells the project's modules from its dependencies.
type ownership []string

func ownershipOf(roots []*packages.Package) ownership {
	var o ownership
	for _, p := range roots {
		if p.Module != nil && !slices.Contains(o, withoutMajor(p.Module.Path)) {
			o = append(o, withoutMajor(p.Module.Path))
		}
	}
	return o
}

// owns also claims modules below a root's module, because operators often publish their API as one.
func (o ownership) owns(p *packages.Package) bool {
	if p.Module == nil {
		return false
	}
	return isLocal(p.Module) || slices.ContainsFunc(o, func(root string) bool {
		return p.Module.Path == root || strings.HasPrefix(p.Module.Path, root+"/")
	})
}

func isLocal(m *packages.Module) bool {
	return m.Main || m.Replace != nil && m.Replace.Version == ""
}

func withoutMajor(module string) string {
	if digits, ok := strings.CutPrefix(path.Base(module), "v"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return path.Dir(module)
	}
	return module
}

func (c *checker) build(roots []*packages.Package) *Program {
	program := &Program{SSA: ssa.NewProgram(c.fset, ssa.InstantiateGenerics)}
	for p, u := range c.units {
		switch {
		case u.types == nil:
		case u.own:
			program.Packages = append(program.Packages, &Package{
				SSA:      program.SSA.CreatePackage(u.types, u.files, u.info, true),
				Files:    u.files,
				Dir:      dirOf(p),
				Root:     slices.Contains(roots, p),
				Editable: p.Module == nil || isLocal(p.Module) && !strings.Contains(p.Dir, "/vendor/"),
			})
		default:
			program.SSA.CreatePackage(u.types, nil, nil, true)
		}
	}
	slices.SortFunc(program.Packages, func(a, b *Package) int { return cmp.Compare(a.SSA.Pkg.Path(), b.SSA.Pkg.Path()) })
	program.SSA.Build()
	return program
}

// Position returns the place of pos in its file.
func (p *Program) Position(pos token.Pos) token.Position {
	return p.SSA.Fset.PositionFor(pos, false)
}

package setup

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// repository is what a look at the working directory has shown. Its paths have slashes, and need no quotes.
type repository struct {
	// makefile is empty if there is none.
	makefile *makefile
	// crdPaths hold each CRD once. chart is a Helm chart whose CRDs are templates, and is set only if there are no others.
	crdPaths []string
	chart    string
	// packages has the Go types of the CRDs, if they come from Go.
	packages string
	// controllerGen is the version of controller-gen that the project uses, if that shows.
	controllerGen string
	samples       string
	// copies lists the other places that hold some of the same CRDs.
	copies []string
	// unusable lists the directories with CRDs whose names make or a shell would take apart.
	unusable []string
}

var plainPathPattern = regexp.MustCompile(`^[\w.][\w./+-]*$`)

// plainPath returns the cleaned path, or "" unless it can stand in a Makefile as it is.
func plainPath(name string) string {
	if name = path.Clean(name); plainPathPattern.MatchString(name) {
		return name
	}
	return ""
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func firstThatExists(names ...string) string {
	if i := slices.IndexFunc(names, exists); i >= 0 {
		return names[i]
	}
	return ""
}

func survey() (*repository, error) {
	// In the order in which make looks for them.
	name := cmp.Or(firstThatExists("GNUmakefile", "Makefile", "makefile"), "Makefile")
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r := &repository{makefile: parseMakefile(name, string(text)), samples: firstThatExists("config/samples")}
	for _, c := range r.makefile.commands {
		if c.crdDirectory() != "" && r.crdPaths == nil {
			r.crdPaths = []string{c.crdDirectory()}
		}
	}
	if exists("go.mod") {
		if dir := firstThatExists("api", "apis", "pkg/apis", "pkg/api"); dir != "" {
			r.packages = "./" + dir + "/..."
		} else if r.crdPaths != nil {
			r.packages = "./..."
		}
	}
	found, err := findCRDs()
	if err != nil {
		return nil, err
	}
	if r.crdPaths == nil {
		r.chooseCRDs(found)
	}
	r.copies = found.copiesOf(r.crdPaths)
	r.controllerGen = r.makefile.pinnedControllerGen()
	if r.controllerGen == "" && r.crdPaths != nil {
		r.controllerGen = found.generatedBy[r.crdPaths[0]]
	}
	return r, nil
}

// crdFiles says where a repository has CRDs.
type crdFiles struct {
	// names has the names of the CRDs in each directory, and generatedBy the version of controller-gen that wrote them.
	names       map[string][]string
	generatedBy map[string]string
	// charts have CRDs among their templates.
	charts []string
}

// notOurs are the directories whose CRDs are other projects', copies, or made for tests.
var notOurs = []string{"vendor", "node_modules", "third_party", "bin", "dist", "bundle", "testdata", "test", "tests", "e2e", "hack"}

var crdKind = regexp.MustCompile(`kind"?:\s*["']?CustomResourceDefinition`)

func findCRDs() (*crdFiles, error) {
	found := &crdFiles{names: map[string][]string{}, generatedBy: map[string]string{}}
	return found, filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (slices.Contains(notOurs, entry.Name()) || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || !manifest.IsManifestName(name):
			return nil
		}
		data, err := os.ReadFile(name)
		if err == nil && crdKind.Match(data) {
			found.add(filepath.ToSlash(name), data)
		}
		return err
	})
}

func (found *crdFiles) add(name string, data []byte) {
	if chart, _, isTemplate := strings.Cut("./"+name, "/templates/"); isTemplate && exists(chart+"/Chart.yaml") {
		found.charts = append(found.charts, chart)
		return
	}
	// A file that does not parse is for lint to report, once the directory is chosen for its other files.
	crds, _ := manifest.ReadCRDs([]*manifest.File{manifest.FromBytes(name, data)}, nil)
	dir := path.Dir(name)
	if dir == "." {
		// The whole repository would take in the directories that were passed over.
		dir = name
	}
	for _, crd := range crds {
		found.names[dir] = append(found.names[dir], crd.Def.Name)
		found.generatedBy[dir] = cmp.Or(found.generatedBy[dir], crd.Def.Annotations["controller-gen.kubebuilder.io/version"])
	}
}

// chooseCRDs takes the directories with the most CRDs first, and leaves out those that repeat one: they are copies.
func (r *repository) chooseCRDs(found *crdFiles) {
	dirs := slices.Sorted(maps.Keys(found.names))
	slices.SortStableFunc(dirs, func(a, b string) int { return len(found.names[b]) - len(found.names[a]) })
	for _, dir := range dirs {
		switch {
		case found.repeats(dir, r.crdPaths):
		case plainPath(dir) == "":
			r.unusable = append(r.unusable, dir)
		default:
			r.crdPaths = append(r.crdPaths, dir)
		}
	}
	if r.crdPaths == nil && found.charts != nil {
		if r.chart = plainPath(found.charts[0]); r.chart == "" {
			r.unusable = append(r.unusable, found.charts[0])
		}
	}
}

// repeats reports whether a directory has a CRD that one of the others has too.
func (found *crdFiles) repeats(dir string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return slices.ContainsFunc(found.names[dir], func(name string) bool { return slices.Contains(found.names[other], name) })
	})
}

// copiesOf returns the other directories that repeat a CRD of these.
func (found *crdFiles) copiesOf(originals []string) []string {
	var copies []string
	for _, dir := range slices.Sorted(maps.Keys(found.names)) {
		if !slices.Contains(originals, dir) && found.repeats(dir, originals) {
			copies = append(copies, dir)
		}
	}
	return copies
}

package gencli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/namesake/namesake/internal/atomicfile"
)

// applyConfigurations runs the one generator that ignores its output rule and writes below each
// package's directory by itself. It is shown scratch directories, whose files are then staged.
func applyConfigurations(gen genall.Generator, ctx *genall.GenerationContext, out *stage) error {
	scratch, err := os.MkdirTemp("", program)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	// The header of each file names the program, and has to stay as it is on a switch to this one.
	defer func(name string) { os.Args[0] = name }(os.Args[0])
	os.Args[0] = "controller-gen"

	// Each mirror holds the whole path, because the output package may be ../something.
	mirrors := make([]string, len(ctx.Roots))
	volumes := make([]string, len(ctx.Roots))
	for i, root := range ctx.Roots {
		defer func(dir string) { root.Dir = dir }(root.Dir)
		mirrors[i], volumes[i] = filepath.Join(scratch, strconv.Itoa(i)), filepath.VolumeName(root.Dir)
		root.Dir = filepath.Join(mirrors[i], root.Dir[len(volumes[i]):])
		if err := os.MkdirAll(root.Dir, 0o700); err != nil {
			return err
		}
	}
	if err := gen.Generate(ctx); err != nil {
		return err
	}
	for i, mirror := range mirrors {
		if err := filepath.WalkDir(mirror, func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			out.files = append(out.files, atomicfile.File{Path: volumes[i] + path[len(mirror):], Data: data})
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

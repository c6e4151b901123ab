package models

import (
	"go/types"
	"strings"

	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/loss"
)

// This file models the strings that a controller makes up: hashes, random suffixes and timestamps.

const randPackage = "k8s.io/apimachinery/pkg/util/rand."

// generatedSuffix is the length of what the API server appends to generateName.
const generatedSuffix = 5

func (models registry) addGenerated() {
	models.add(func(_ *interp.Machine, in interp.Invocation) interp.Value {
		if n, ok := interp.Sole[interp.Number](in.Args[0]); ok && n > 0 {
			return interp.Only(interp.NewText(interp.Part{Kind: interp.RandomPart, Size: int(n)}))
		}
		return nil
	}, randPackage+"String")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		if t, ok := interp.Sole[*interp.Text](in.Args[0]); ok && len(t.Parts) == 1 && t.Parts[0].Kind >= interp.RandomPart {
			return interp.Only(interp.NewText(interp.Part{Kind: interp.HashPart, Size: t.Parts[0].Size}))
		}
		return nil
	}, randPackage+"SafeEncodeString")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return m.EachText(WithRandomSuffix(m, in.Args[1]), (*interp.Text).AsShortened)
	}, "k8s.io/apiserver/pkg/storage/names.NameGenerator.GenerateName")
	models.add(func(_ *interp.Machine, in interp.Invocation) interp.Value {
		if s, ok := interp.Sole[*interp.Symbol](in.Args[0]); ok && s.Digest > 0 {
			return interp.Only(interp.NewText(interp.Part{Kind: interp.HashPart, Size: 2 * s.Digest}))
		}
		return nil
	}, "encoding/hex.EncodeToString")
	for method, digits := range map[string]int{"Unix": 10, "UnixMilli": 13, "UnixMicro": 16, "UnixNano": 19} {
		models.add(func(_ *interp.Machine, in interp.Invocation) interp.Value {
			return interp.Only(&interp.Symbol{Typ: in.Result, Name: "time", Printed: &interp.Part{Kind: interp.DigitsPart, Size: digits}})
		}, "time.Time."+method)
	}
	models.add(timestamp, "time.Time.Format")
	models.add(func(_ *interp.Machine, in interp.Invocation) interp.Value {
		var parts []interp.Part
		for _, size := range []int{8, 4, 4, 4, 12} {
			parts = append(parts, interp.Part{Literal: "-"}, interp.Part{Kind: interp.RandomPart, Size: size})
		}
		return interp.Only(interp.NewText(parts[1:]...))
	}, "k8s.io/apimachinery/pkg/util/uuid.NewUUID", "github.com/google/uuid.NewString", "github.com/google/uuid.UUID.String")
}

func WithRandomSuffix(m *interp.Machine, prefix interp.Value) interp.Value {
	return m.EachText(prefix, func(t *interp.Text) *interp.Text {
		if len(t.Parts) == 0 {
			return t
		}
		return t.WithParts(append(t.Parts[:len(t.Parts):len(t.Parts)], interp.Part{Kind: interp.RandomPart, Size: generatedSuffix})...)
	})
}

// timestamp models the layouts in which every field has a fixed number of digits.
func timestamp(m *interp.Machine, in interp.Invocation) interp.Value {
	layout, ok := interp.ConstString(in.Args[1])
	if !ok {
		return nil
	}
	var parts []interp.Part
	for layout != "" {
		size := len(layout) - len(strings.TrimLeft(layout, "0123456789"))
		switch {
		case size == 0 && strings.ContainsAny(layout[:1], "-.tT"):
			parts, size = append(parts, interp.Part{Literal: layout[:1]}), 1
		case size == 0 || size%2 != 0:
			return nil
		default:
			parts = append(parts, interp.Part{Kind: interp.DigitsPart, Size: size})
		}
		layout = layout[size:]
	}
	return interp.Only(interp.NewText(parts...))
}

var digestSizes = map[string]int{
	"crypto/md5.New": 16, "crypto/sha1.New": 20, "crypto/sha256.New": 32, "crypto/sha256.New224": 28, "crypto/sha512.New": 64,
	"hash/fnv.New32": 4, "hash/fnv.New32a": 4, "hash/fnv.New64": 8, "hash/fnv.New64a": 8, "hash/fnv.New128": 16, "hash/fnv.New128a": 16,
	"hash/crc32.NewIEEE": 4, "hash/adler32.New": 4,
}

// checksum models the hash functions, whose results have a known size whatever went in.
func checksum(m *interp.Machine, in interp.Invocation) interp.Value {
	digest := &interp.Symbol{Typ: in.Result, Loss: loss.EncodedHash.About(in.Name), Digest: digestSizes[in.Name]}
	if digest.Digest > 0 {
		return interp.Only(digest)
	}
	if !strings.HasPrefix(in.Method, "Sum") && !strings.HasPrefix(in.Method, "Checksum") {
		return nil
	}
	switch t := in.Result.Underlying().(type) {
	case *types.Array:
		digest.Digest = int(t.Len())
	case *types.Slice:
		if hasher, ok := interp.Sole[*interp.Symbol](in.Args[0]); ok {
			digest.Digest = hasher.Digest
		}
	case *types.Basic:
		if t.Kind() == types.Uint32 {
			digest.Digest, digest.Printed = 4, &interp.Part{Kind: interp.DigitsPart, Size: 10}
		} else if t.Kind() == types.Uint64 {
			digest.Digest, digest.Printed = 8, &interp.Part{Kind: interp.DigitsPart, Size: 20}
		}
	}
	if digest.Digest == 0 {
		return nil
	}
	return interp.Only(digest)
}

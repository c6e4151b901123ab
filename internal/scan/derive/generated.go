package derive

import (
	"go/types"
	"strings"
)

// This file models the strings that a controller makes up: hashes, random suffixes and timestamps.

const randPackage = "k8s.io/apimachinery/pkg/util/rand."

// generatedSuffix is the length of what the API server appends to generateName.
const generatedSuffix = 5

func init() {
	register(func(_ *machine, in invocation) value {
		if n, ok := sole[number](in.args[0]); ok && n > 0 {
			return only(newText(part{kind: randomPart, size: int(n)}))
		}
		return nil
	}, randPackage+"String")
	register(func(m *machine, in invocation) value {
		if t, ok := sole[*text](in.args[0]); ok && len(t.parts) == 1 && t.parts[0].kind >= randomPart {
			return only(newText(part{kind: hashPart, size: t.parts[0].size}))
		}
		return nil
	}, randPackage+"SafeEncodeString")
	register(func(m *machine, in invocation) value {
		return m.eachText(m.withRandomSuffix(in.args[1]), (*text).asShortened)
	}, "k8s.io/apiserver/pkg/storage/names.NameGenerator.GenerateName")
	register(func(_ *machine, in invocation) value {
		if s, ok := sole[*symbol](in.args[0]); ok && s.digest > 0 {
			return only(newText(part{kind: hashPart, size: 2 * s.digest}))
		}
		return nil
	}, "encoding/hex.EncodeToString")
	for method, digits := range map[string]int{"Unix": 10, "UnixMilli": 13, "UnixMicro": 16, "UnixNano": 19} {
		register(func(_ *machine, in invocation) value {
			return only(&symbol{typ: in.result, name: "time", printed: &part{kind: digitsPart, size: digits}})
		}, "time.Time."+method)
	}
	register((*machine).timestamp, "time.Time.Format")
	register(func(_ *machine, in invocation) value {
		var parts []part
		for _, size := range []int{8, 4, 4, 4, 12} {
			parts = append(parts, part{literal: "-"}, part{kind: randomPart, size: size})
		}
		return only(newText(parts[1:]...))
	}, "k8s.io/apimachinery/pkg/util/uuid.NewUUID", "github.com/google/uuid.NewString", "github.com/google/uuid.UUID.String")
}

func (m *machine) withRandomSuffix(prefix value) value {
	return m.eachText(prefix, func(t *text) *text {
		if len(t.parts) == 0 {
			return t
		}
		return t.withParts(append(t.parts[:len(t.parts):len(t.parts)], part{kind: randomPart, size: generatedSuffix})...)
	})
}

// timestamp models the layouts in which every field has a fixed number of digits.
func (m *machine) timestamp(in invocation) value {
	layout, ok := constString(in.args[1])
	if !ok {
		return nil
	}
	var parts []part
	for layout != "" {
		size := len(layout) - len(strings.TrimLeft(layout, "0123456789"))
		switch {
		case size == 0 && strings.ContainsAny(layout[:1], "-.tT"):
			parts, size = append(parts, part{literal: layout[:1]}), 1
		case size == 0 || size%2 != 0:
			return nil
		default:
			parts = append(parts, part{kind: digitsPart, size: size})
		}
		layout = layout[size:]
	}
	return only(newText(parts...))
}

var digestSizes = map[string]int{
	"crypto/md5.New": 16, "crypto/sha1.New": 20, "crypto/sha256.New": 32, "crypto/sha256.New224": 28, "crypto/sha512.New": 64,
	"hash/fnv.New32": 4, "hash/fnv.New32a": 4, "hash/fnv.New64": 8, "hash/fnv.New64a": 8, "hash/fnv.New128": 16, "hash/fnv.New128a": 16,
	"hash/crc32.NewIEEE": 4, "hash/adler32.New": 4,
}

// checksum models the hash functions, whose results have a known size whatever went in.
func (m *machine) checksum(in invocation) value {
	digest := &symbol{typ: in.result, loss: EncodedHash.About(in.name), digest: digestSizes[in.name]}
	if digest.digest > 0 {
		return only(digest)
	}
	if !strings.HasPrefix(in.method, "Sum") && !strings.HasPrefix(in.method, "Checksum") {
		return nil
	}
	switch t := in.result.Underlying().(type) {
	case *types.Array:
		digest.digest = int(t.Len())
	case *types.Slice:
		if hasher, ok := sole[*symbol](in.args[0]); ok {
			digest.digest = hasher.digest
		}
	case *types.Basic:
		if t.Kind() == types.Uint32 {
			digest.digest, digest.printed = 4, &part{kind: digitsPart, size: 10}
		} else if t.Kind() == types.Uint64 {
			digest.digest, digest.printed = 8, &part{kind: digitsPart, size: 20}
		}
	}
	if digest.digest == 0 {
		return nil
	}
	return only(digest)
}

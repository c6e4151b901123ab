package encode

import (
	"cmp"
	"math"
	"strings"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// format is what is known of a string format without running the server's test for it.
type format struct {
	// pattern and maxLength hold of every string of the format. If exact, they hold of no other.
	pattern   string
	maxLength float64
	exact     bool
	// samples include unusual strings, which are the ones that a new constraint tends to forget.
	samples []string
}

const (
	hex  = `[0-9a-fA-F]`
	date = `^\d{4}-\d\d-\d\d`
)

func uuid(version, variant string) format {
	return format{exact: true, pattern: "^" + hex + "{8}-?" + hex + "{4}-?" + version + hex + "{3}-?" + variant + hex + "{3}-?" + hex + "{12}$"}
}

// formats is keyed by name without dashes, as the server looks them up.
var formats = map[string]format{
	"password":     {exact: true},
	"uuid":         uuid(hex, hex),
	"uuid3":        uuid("3", hex),
	"uuid4":        uuid("4", "[89abAB]"),
	"uuid5":        uuid("5", "[89abAB]"),
	"bsonobjectid": {exact: true, pattern: "^" + hex + "{24}$"},
	"hexcolor":     {exact: true, pattern: "^#?(" + hex + "{3}|" + hex + "{6})$"},
	"k8sshortname": {exact: true, pattern: "^" + schema.LabelPattern + "$", maxLength: 63},
	"k8slongname":  {exact: true, pattern: "^" + schema.SubdomainPattern + "$", maxLength: 253},
	"byte":         {exact: true, pattern: `^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4})$`},
	"date":         {pattern: date + "$", samples: []string{"2024-01-01", "1999-12-31", "2124-01-01"}},
	"datetime": {pattern: date + `[tT]\d\d:\d\d:\d\d.`, samples: []string{
		"2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z", "2024-01-01T00:00:00+01:00", "2024-01-01T00:00:00.123456789+01:00", "2024-01-01t00:00:00z",
		"2024-01-01T00:00:00." + strings.Repeat("0", 64) + "Z",
	}},
	"duration":   {pattern: `\d`, samples: []string{"1s", "1h", "0s", "1h30m", "1ms", "-1s", "1.5h", "1d"}},
	"uri":        {pattern: `[:/*]`, samples: []string{"https://example.com/", "http://example.com/", "/a", "ftp://example.com/", "urn:a"}},
	"email":      {pattern: `@`, samples: []string{"a@example.com", "a@a", "A <a@example.com>"}},
	"hostname":   {pattern: `^[^\s/:@_*]+$`, maxLength: 255, samples: []string{"example.com", "a", "Example.com", "é.com"}},
	"ipv4":       {pattern: `^[0-9a-fA-F:]*\d+(\.\d+){3}$`, samples: []string{"192.0.2.1", "192.0.2.2", "10.0.0.1", "192.168.100.100", "::ffff:192.168.100.100"}},
	"ipv6":       {pattern: `^[0-9a-fA-F.]*:[0-9a-fA-F:.]+$`, samples: []string{"2001:db8::1", "::1", "2001:0DB8:0000:0000:0000:0000:0000:0001", "0000:0000:0000:0000:0000:ffff:192.168.100.100"}},
	"cidr":       {pattern: `^[0-9a-fA-F:.]+/\d+$`, samples: []string{"192.0.2.0/24", "10.0.0.0/8", "192.0.2.1/24", "2001:db8::/32", "2001:0db8:0000:0000:0000:0000:0000:0000/128"}},
	"mac":        {pattern: `^[-0-9a-fA-F:.]{12,}$`, samples: []string{"00:00:5e:00:53:01", "00-00-5E-00-53-01", "0000.5e00.5301", "02:00:5e:10:00:00:00:01"}},
	"isbn10":     {pattern: `\d`, samples: []string{"0321751043"}},
	"isbn13":     {pattern: `\d`, samples: []string{"978-0321751041"}},
	"creditcard": {pattern: `\d`, samples: []string{"4111111111111111", "4111 1111 1111 1111"}},
	"ssn":        {pattern: `^\d{3}[- ]\d\d[- ]\d{4}$`, exact: true},
	"rgbcolor":   {pattern: `^rgb\(`, samples: []string{"rgb(0,0,0)", "rgb(255, 255, 255)"}},
}

// namedFormats are those of CEL's format library that are regular, by the call that gives them.
var namedFormats = map[string]format{
	"format.dns1123Label()":     formats["k8sshortname"],
	"format.dns1123Subdomain()": formats["k8slongname"],
	"format.dns1035Label()":     {exact: true, pattern: `^[a-z]([-a-z0-9]*[a-z0-9])?$`, maxLength: 63},
	"format.labelValue()":       {exact: true, pattern: `^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$`, maxLength: 63},
}

func (f format) constraints(x *logic.Var) logic.Formula {
	constraints := logic.True
	if f.pattern != "" {
		constraints = x.Matches(f.pattern)
	}
	if f.maxLength > 0 {
		constraints = logic.And(constraints, logic.AtMost(x.Length().Sum(), logic.Num(f.maxLength)))
	}
	return constraints
}

// ignoresFormat reports whether the server checks nothing for a format that the newest one enforces.
func (e *encoder) ignoresFormat(name string) bool {
	schemaType := map[string]string{"int32": "integer", "int64": "integer", "float": "number", "double": "number"}[name]
	return e.server() < kube.Newest && !e.server().EnforcesFormat(cmp.Or(schemaType, "string"), name)
}

func (e *encoder) hasFormat(x *logic.Var, name string) logic.Formula {
	key := strings.ReplaceAll(name, "-", "")
	if key == "isbn" {
		return logic.Or(e.hasFormat(x, "isbn10"), e.hasFormat(x, "isbn13"))
	}
	f, known := formats[key]
	constraints := f.constraints(x)
	// A format for numbers says nothing about the strings that the old schema allowed in their place.
	if f.exact || !known && !kube.Newest.EnforcesFormat("string", name) {
		return constraints
	}
	return logic.And(constraints, e.world.Var(logic.Hash("format "+key, x.ID()), logic.Bool).Computed(&logic.Function{
		Inputs: []logic.Input{{Var: x}},
		Eval:   func(inputs []any) any { return kube.HasFormat(name, inputs[0].(string)) },
		Hints:  f.samples,
	}).IsTrue())
}

func fitsFormat(x logic.Sum, name string) logic.Formula {
	between := func(lo, hi float64) logic.Formula {
		return logic.And(logic.AtMost(x, logic.Num(hi)), logic.AtMost(logic.Num(lo), x))
	}
	switch name {
	case "int32":
		return between(math.MinInt32, math.MaxInt32)
	case "float":
		return between(-math.MaxFloat32*(1+1e-7), math.MaxFloat32*(1+1e-7))
	}
	return logic.True
}

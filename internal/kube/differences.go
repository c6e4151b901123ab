package kube

// This file is the table of differences between servers. Each entry names the first server that behaves as later ones do.
// The libraries already know when most CEL functions and string formats arrived; these are the changes that they forget.
// docs/kubernetes-versions.md says how to find the entries of a new release, and package differential holds them to real servers.

// The first server to have each behaviour, with default feature gates.
const (
	// An update is forgiven the values that it leaves unchanged.
	ratchets              Version = 30
	keepsOptionalOldSelf  Version = 30
	knowsSelectableFields Version = 30
	keepsSelectableFields Version = 31
	// A caBundle must hold certificates.
	checksCABundle Version = 31
	// A write to /status is forgiven unchanged values too.
	ratchetsStatus Version = 33
	// The server before this one, and no other, crashes on a rule that calls format() on text which is no constant.
	mendsFormatCrash Version = 32
	// A rule may select a field in backquotes, as in self.`a-b`.
	quotesFields Version = 37
	// A number and its schema's bounds must fit the schema's type and format, such as int32.
	checksNumberRanges Version = 36

	// Pricing knows that the result of filter() or map() is no larger than what it runs over.
	sizesMacroResults Version = 30
	// Pricing follows sizes through dyn(), optional scalars, bound variables, and the elements of lists and maps that a rule builds.
	sizesComputedValues Version = 33
	// Pricing heeds the maxLength of an int-or-string.
	sizesIntOrString Version = 34
	// Pricing takes metadata.name for at most 253 characters, also where the schema does not declare it.
	sizesObjectName Version = 37
	// Pricing charges for each field that a rule selects, also of an optional or dynamic value.
	chargesEverySelection Version = 38
	// Pricing knows no size for a field of a computed value, such as oldSelf.value().name. Before, it took the size of self.
	forgetsComputedFields Version = 38

	// Regular expressions are those of the Go release that built the server.
	namesGroupsWithoutP Version = 30
	knowsUnicodeAliases Version = 34
)

// addedFunctions came with an update of cel-go, and so the libraries offer them to every version.
var addedFunctions = map[string]Version{
	"first": 33, "last": 33, "unwrap": 33, "unwrapOpt": 33,
}

// priceChanges gives the price of a call on the servers from one version until before another, where it is not the libraries'.
var priceChanges = []struct {
	functions   []string
	from, until Version
	price       pricing
}{
	{[]string{"quantity", "isQuantity"}, Oldest, 30, costsOne},
	{[]string{"url"}, Oldest, 32, resultHasNoSize},
	{[]string{"_==_"}, Oldest, 32, leftToCEL},
	{[]string{"matches"}, Oldest, 37, costsOneAsFunction},
	{[]string{"getScheme", "getHostname", "getHost", "getPort", "getQuery"}, 38, future, resultScalesWithTarget(1)},
	{[]string{"getEscapedPath"}, 38, future, resultScalesWithTarget(3)},
}

// resultChange gives CEL that does with today's functions what a method did before some version.
type resultChange struct {
	method    string
	arguments int
	until     Version
	// before has %[1]s for the target, and the arguments follow.
	before string
}

// Of these, the first that applies counts. A negative offset stands in for "index out of range",
// and dyn() keeps the text valid for the methods of lists that have the same names.
var resultChanges = []resultChange{
	{"indexOf", 1, 32, `'' == dyn(%[1]s) && '' != dyn(%[2]s) ? ''.indexOf(' ', -1) : %[1]s.indexOf(%[2]s)`},
	{"indexOf", 2, 32, `%[2]s == '' ? %[3]s : %[1]s.indexOf(%[2]s, %[3]s < size(%[1]s) ? %[3]s : -1)`},
	{"indexOf", 2, 37, `%[2]s == '' ? %[3]s : %[1]s.indexOf(%[2]s, %[3]s)`},
	{"lastIndexOf", 1, 34, `'' == dyn(%[1]s) && '' != dyn(%[2]s) ? ''.indexOf(' ', -1) : %[1]s.lastIndexOf(%[2]s)`},
	{"lastIndexOf", 2, 32, `%[2]s == '' ? %[3]s : %[1]s.lastIndexOf(%[2]s, %[3]s < size(%[1]s) ? %[3]s : -1)`},
	{"lastIndexOf", 2, 37, `%[2]s == '' ? %[3]s : %[1]s.lastIndexOf(%[2]s, %[3]s)`},
	{"containsCIDR", 1, 33, `%[1]s.containsCIDR(%[2]s) && %[1]s.masked().ip() == cidr(string(%[2]s)).ip()`},
}

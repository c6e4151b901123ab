package report

import (
	"fmt"
	"maps"
	"slices"
)

// A witness against maxItems: 10000 has that many items. Past these sizes, only JSON shows one whole.
const (
	maxShownItems = 12
	maxShownRunes = 300
	keptItems     = 2
	keptRunes     = 40
)

// abridged returns a value with its long lists, maps and strings cut short, each with a remark that says so.
func abridged(value any) any {
	const whole = "in all; --format json has them"
	switch v := value.(type) {
	case string:
		if runes := []rune(v); len(runes) > maxShownRunes {
			return fmt.Sprintf("%s... (%d characters %s)", string(runes[:keptRunes]), len(runes), whole)
		}
	case []any:
		if len(v) > maxShownItems {
			return append(abridged(v[:keptItems]).([]any), fmt.Sprintf("... (%d items %s)", len(v), whole))
		}
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = abridged(item)
		}
		return out
	case map[string]any:
		out, keys := map[string]any{}, slices.Sorted(maps.Keys(v))
		// An object can need many fields, so only far more than that are taken for a map's filling.
		if len(keys) > 4*maxShownItems {
			out["..."], keys = fmt.Sprintf("(%d entries %s)", len(v), whole), keys[:keptItems]
		}
		for _, key := range keys {
			out[key] = abridged(v[key])
		}
		return out
	}
	return value
}

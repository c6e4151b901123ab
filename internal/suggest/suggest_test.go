package suggest

import "testing"

func TestClosest(t *testing.T) {
	candidates := []string{"Service", "Secret", "StatefulSet", "Job", "name"}
	for word, want := range map[string]string{
		"service":     "Service",
		"Servcie":     "Service",
		"StatefulSt":  "StatefulSet",
		"Statefulset": "StatefulSet",
		"anme":        "name",
		"Jobs":        "Job",
		"Pod":         "",
		"":            "",
	} {
		if got, ok := Closest(word, candidates); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

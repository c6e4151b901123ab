package diff_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/kube"
)

// TestVerdictsOfEachServer compares each line of servers.txt as every server would, and replays the witnesses as that server.
func TestVerdictsOfEachServer(t *testing.T) {
	text, err := os.ReadFile("testdata/schemas/servers.txt")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		if strings.HasPrefix(line, "#") {
			continue
		}
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			verdicts, schema, _ := strings.Cut(line, " {")
			old, next := expand("{" + schema)
			words := strings.Fields(verdicts)
			for server := kube.Oldest; server <= kube.LastKnown; server++ {
				if len(words) > 1 && words[1] == server.String() {
					words = words[2:]
				}
				findings := compareOn(t, server, old, next)
				if got := verdictOf(findings); string(got) != words[0] {
					t.Errorf("%s\nis %s on %s%s", line, got, server, describe(findings))
				}
				replayInProcess(t, server, line, old, next, findings)
			}
		})
	}
}

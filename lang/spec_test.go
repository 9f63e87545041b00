package lang_test

import (
	"os"
	"strings"
	"testing"
)

// examples gives the cells in code style of each table row under a heading of spec/language.md.
func examples(t *testing.T, heading string) (rows [][]string) {
	spec, err := os.ReadFile("../spec/language.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(spec), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if cells := strings.Split(strings.TrimSuffix(line, " |\n"), " | "); len(cells) > 1 && strings.HasPrefix(cells[1], "`") {
			for i := range cells {
				cells[i] = strings.Trim(cells[i], "`")
			}
			rows = append(rows, cells[1:])
		}
	}
	if len(rows) == 0 {
		t.Fatalf("no examples under %q", heading)
	}
	return rows
}

func TestSpecFormsAreAccepted(t *testing.T) {
	for _, row := range append(examples(t, "What a script can reach"), examples(t, "Accepted forms")...) {
		if _, err := compile(row[0]); err != nil {
			t.Errorf("%s\n%v", row[0], err)
		}
	}
}

func TestSpecDifferencesHold(t *testing.T) {
	for _, row := range examples(t, "Deliberate differences") {
		if got, err := run(row[0]); err != nil || got.Output != row[1] {
			t.Errorf("%s gave %+v, %v; want %s", row[0], got, err, row[1])
		}
	}
}

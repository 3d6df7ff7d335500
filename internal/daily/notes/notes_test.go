package notes_test

import (
	"fmt"
	"strings"
	"testing"

	"aerie/internal/daily/notes"
	"aerie/internal/platform/assert"
)

func listed(source string) string {
	var lines []string
	for _, t := range notes.Tasks("vault:a.md", source) {
		lines = append(lines, fmt.Sprintf("%s|%t|%s|%s|%s|%s", t.Name, t.Completed, t.Due, t.Scheduled, t.Start, t.CompletedOn))
	}
	return strings.Join(lines, "\n")
}

func TestTasksAreReadAsObsidianWritesThem(t *testing.T) {
	for source, want := range map[string]string{
		"- [ ] Return the ladder 📅 2030-03-04":                                         "Return the ladder|false|2030-03-04|||",
		"\t* [X] Pay 🛫 2030-03-01 ⏳ 2030-03-02 ✅ 2030-03-03 ^abc-1":                    "Pay|true||2030-03-02|2030-03-01|2030-03-03",
		"1. [/] Write [due:: 2030-03-04] (scheduled:: [[2030-03-02]])":                 "Write|false|2030-03-04|2030-03-02||",
		"> - [ ] Call 🗓️2030-03-04":                                                    "Call|false|2030-03-04|||",
		"-\u00A0[\u00A0]\u00A0Paste\u00A0📅\u00A02030-03-04":                            "Paste|false|2030-03-04|||",
		"- [ ] Leap 📅 2030-02-30":                                                      "Leap 📅 2030-02-30|false||||",
		"\uFEFF- [ ] One\r\n- [ ] Two \r\n":                                            "One|false||||\nTwo|false||||",
		"- [-] Cancelled\n- [ ]\n- [a](link) b\n[ ] No list":                           "",
		"---\nx:\n- [ ] a\n---\n````\n```\n- [ ] b\n````\n%%\n- [ ] c\n%%\n- [ ] Real": "Real|false||||",
	} {
		assert.Equal(t, listed(source), want)
	}
}

func TestATickChangesOneCharacter(t *testing.T) {
	const note = "\uFEFF- [ ] Water\r\n- [ ] Water 📅 2030-03-04\r\nText [ ] stays"
	tasks := notes.Tasks("vault:a.md", note)
	for i, want := range []string{"\uFEFF- [x] Water\r\n- [ ] Water", "\uFEFF- [ ] Water\r\n- [x] Water"} {
		ticked, _ := notes.Ticked("vault:a.md", note, tasks[i].GID, true)
		assert.Equal(t, ticked, want+" 📅 2030-03-04\r\nText [ ] stays")
		reopened, _ := notes.Ticked("vault:a.md", ticked, tasks[i].GID, false)
		assert.Equal(t, reopened, note)
	}
	_, found := notes.Ticked("vault:a.md", "- [ ] Other", tasks[0].GID, true)
	assert.Equal(t, found, false)
}

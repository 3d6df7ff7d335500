package check_test

import (
	"strings"
	"testing"

	"aerie/internal/gate/check"
)

func TestDamage(t *testing.T) {
	const before = "# Soul\n\nBe brief, and say what is due first.\nBe kind to whoever writes.\n\n## Memory\n\nKeep notes of each day.\n"
	for want, afters := range map[string][]string{
		"a remark in place of": {"# Soul\n\n... rest of the file unchanged ...\n", "# Soul\n[Existing content remains the same]\n", "# Soul\n<!-- remaining sections unchanged -->\n",
			"a: 1\n# ... rest of config\n", "# Soul\n(same as before)\n"},
		"cut short":           {before + "[... truncated 4,000 characters ...]\n"},
		"own markup":          {"<think>\nEdit it.\n</think>\n" + before, before + "</parameter>\n", before + "Done.<|im_end|>\n"},
		"conflict mark":       {before + "<<<<<<< HEAD\n"},
		"a model's words":     {"Sure! Here is the updated SOUL.md:\n\n" + before},
		"wrapped":             {"```markdown\n" + before + "```\n"},
		"line numbers":        {"     1|# Soul\n     2|Be brief.\n     3|Be kind.\n"},
		"written out":         {strings.ReplaceAll(before, "\n", `\n`)},
		"lost in decoding":    {before + "Caf\uFFFD\n"},
		"loses all that foll": {"# Soul\n\nBe brief, and say wh"},
		"": {before + "Leave the rest of the file unchanged when you edit.\n", before + "```\n// ... rest of the file unchanged\n```\n", before + "1. One\n2. Two\n3. Three\n",
			before + "Wrap thoughts in <think> tags.\n", "# Soul\n\nBe brief, and say what is due first.\n", before + "## Existing content\n", "Here is who you are.\n" + before},
	} {
		for _, after := range afters {
			expect(t, check.Damage, file("SOUL.md", before, after), want)
			expect(t, check.Damage, file("SOUL.md", after, after), "")
		}
	}
	long := strings.Repeat(before, 2)
	expect(t, check.Damage, file("SOUL.md", long+"End.\n", long+"End.\n"+long+"End.\n"), "old text twice")
}

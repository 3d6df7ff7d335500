package telegram_test

import (
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/chat/chattest"
	"aerie/internal/executor"
	"aerie/internal/platform/assert"
)

// withAskingWorker has a worker that asks one question, and writes a file once that is answered.
func withAskingWorker(t *testing.T) phone {
	t.Helper()
	const worker = `case "$(cat)" in *"That answers"*) echo done >a.txt;; *) echo 'Which zone?';; esac`
	p := newPhone(t)
	p.MakeRepo("app")
	p.Reload("chat:\n" + p.Settings() + "executor: {command: [sh, -c, " + apptest.Encode(worker) + "], repos: [{name: app, path: ../app}]}\n")
	return p
}

func (p phone) asks(run int64, heading string) chattest.Post {
	p.T.Helper()
	p.Owner.Say("", "fix app the dates are off")
	question := p.Hears(heading)
	p.Reaches(run, executor.Blocked)
	return question
}

func (p phone) answers() string {
	p.Settled()
	return p.SQL("SELECT string_agg(id || ':' || coalesce(split_part(more[1], E'\\n', 1), ''), ' ' ORDER BY id) FROM aerie.runs")
}

func TestAReplyAnswersTheQuestionThatItIsOn(t *testing.T) {
	p := withAskingWorker(t)
	first := p.asks(1, "Run 1 has a question")
	second := p.asks(2, "Run 2 has a question")
	p.Owner.Say("", p.Owner.Quote(p.Hears("Run 1 has started"))+"thanks")
	p.Owner.Say("", p.Owner.Quote(first)+"Berlin")
	assert.Equal(t, p.answers(), "1:Berlin 2:")
	p.Card(1)
	p.Owner.Say("", p.Owner.Quote(second)+"yes")
	assert.Equal(t, p.answers(), "1:Berlin 2:yes")
}

func TestWordsAfterALaterNoticeAnswerNoQuestion(t *testing.T) {
	p := withAskingWorker(t)
	p.asks(1, "Run 1 has a question")
	p.remind("call the bank")
	p.Owner.Say("", "done, thanks")
	assert.Equal(t, p.answers(), "1:")
}

func TestAnAnswerMayBeginLikeACommand(t *testing.T) {
	p := withAskingWorker(t)
	p.asks(1, "Run 1 has a question")
	p.Owner.Say("", "continue with UTC")
	assert.Equal(t, p.answers(), "1:continue with UTC")
}

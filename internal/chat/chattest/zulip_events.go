package chattest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

func (z *Zulip) register(_ int, r *http.Request) object {
	z.registered++
	id := fmt.Sprint("queue-", z.registered)
	z.queues[id] = &zulipQueue{acked: -1, markdown: r.FormValue("apply_markdown") == "true", types: r.FormValue("event_types")}
	reply := object{"queue_id": id, "last_event_id": -1, "zulip_feature_level": z.Level}
	if strings.Contains(r.FormValue("fetch_event_types"), `"realm"`) {
		reply["max_message_length"], reply["max_topic_length"], reply["event_queue_longpoll_timeout_seconds"] = z.Longest, 60, 90
	}
	return reply
}

func (z *Zulip) poll(_ int, r *http.Request) object {
	last := number(r.FormValue("last_event_id"))
	heartbeat := time.After(5 * time.Second)
	for r.Context().Err() == nil {
		q := z.queues[r.FormValue("queue_id")]
		switch {
		case q == nil:
			return zulipError("BAD_EVENT_QUEUE_ID", "Bad event queue ID")
		case last < q.acked || last >= q.next:
			return zulipError("BAD_REQUEST", "Event was not in this queue")
		}
		q.acked = last
		if q.events = slices.DeleteFunc(q.events, func(e object) bool { return e["id"].(int) <= last }); len(q.events) > 0 {
			return object{"events": q.events}
		}
		changed, beat := z.changed, false
		z.mu.Unlock()
		select {
		case <-changed:
		case <-heartbeat:
			beat = true
		case <-r.Context().Done():
		}
		if z.mu.Lock(); beat {
			q.add(object{"type": "heartbeat"})
		}
	}
	return object{"events": []object{}}
}

func (q *zulipQueue) add(e object) {
	e["id"] = q.next
	q.next++
	q.events = append(q.events, e)
}

func (z *Zulip) emit(kind string, build func(q *zulipQueue) object) {
	for _, q := range z.queues {
		for i := 0; strings.Contains(q.types, `"`+kind+`"`) && (i == 0 || (i == 1 && z.Repeat)); i++ {
			e := build(q)
			e["type"] = kind
			q.add(e)
		}
	}
	close(z.changed)
	z.changed = make(chan struct{})
}

func (z *Zulip) hangUp() {
	defer z.lock()()
	clear(z.queues)
	z.emit("", nil)
}

// Restart loses every event queue, as a restart or ten idle minutes do.
func (z *Zulip) Restart() { z.hangUp() }

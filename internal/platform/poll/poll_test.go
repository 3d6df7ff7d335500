package poll_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/poll"
)

func TestStopWaitsForTheStepInHandAndNoneFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun, ended int
		stop := poll.Every(t.Context(), time.Minute, func(context.Context) {
			begun++
			time.Sleep(time.Minute)
			ended++
		})
		time.Sleep(3*time.Minute + time.Second) // The second step has just begun.
		stop()
		assert.Equal(t, ended, 2)
		time.Sleep(time.Hour)
		assert.Equal(t, begun, 2)
	})
}

func TestAPaceIsQuickOnlyForAWhileAfterItIsStirred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pace poll.Pace
		waited := func() time.Duration {
			began := time.Now()
			assert.Equal(t, pace.Wait(t.Context(), time.Second, time.Minute), nil)
			return time.Since(began)
		}
		time.AfterFunc(5*time.Second, pace.Stir)
		assert.Equal(t, waited(), 5*time.Second)
		for range 10 {
			assert.Equal(t, pace.Lively(), true)
			assert.Equal(t, waited(), time.Second)
		}
		assert.Equal(t, waited(), 45*time.Second)
	})
}

package gate

import (
	"slices"
	"sync"
)

// locks are taken together, and always in the same order, so that no two holders wait for each other.
type locks []*sync.Mutex

func (g *Gate) lock(keys ...string) (all locks) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		lock, _ := g.locks.LoadOrStore(key, new(sync.Mutex))
		all = append(all, lock.(*sync.Mutex)) //nolint:forcetypeassert // nothing else is stored
	}
	return all
}

func (all locks) Lock() {
	for _, lock := range all {
		lock.Lock()
	}
}

// TryLock takes all of them or none.
func (all locks) TryLock() bool {
	for i, lock := range all {
		if !lock.TryLock() {
			all[:i].Unlock()
			return false
		}
	}
	return true
}

func (all locks) Unlock() {
	for _, lock := range all {
		lock.Unlock()
	}
}

// BetweenApplies takes one of a plan's Locks if it is free. The caller then calls release.
func (g *Gate) BetweenApplies(key string) (release func(), free bool) {
	lock := g.lock(key)
	return lock.Unlock, lock.TryLock()
}

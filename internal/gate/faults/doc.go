// Package faults holds only a test, which `make faults` runs in full. It fails each system call
// that a change makes, one after another, and checks that Aerie keeps its promises.
//
// The faults come from outside, through seccomp, so the program has no switch for them and git's
// own writes fail too. That needs Linux on amd64. Start reading at faults_test.go.
package faults

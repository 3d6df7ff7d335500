package transport

import (
	"slices"
	"strings"

	"aerie/internal/change"
)

// Person is a user as the server knows them.
type Person struct {
	Name        string `json:"name"`
	Bot         bool   `json:"-"`
	Deactivated bool   `json:"-"`
}

// Member is a person with their id.
type Member struct {
	ID string `json:"id"`
	Person
}

func (m Member) cannotApprove() bool { return m.Bot || m.Deactivated }

// OnlyHuman returns the one user among those that name matches who could be an approver.
func OnlyHuman(name string, matches []Member) (Member, error) {
	var ids []string
	humans := slices.DeleteFunc(slices.Clone(matches), Member.cannotApprove)
	for _, m := range humans {
		ids = append(ids, m.ID)
	}
	switch {
	case len(humans) == 1:
		return humans[0], nil
	case len(humans) > 1:
		return Member{}, change.Errorf(change.ErrInvalid, "%d users are called %q", len(humans), name).Hintf("give the id of the one you mean: %s", strings.Join(ids, ", "))
	case len(matches) > 0:
		return Member{}, change.Errorf(change.ErrInvalid, "%q is a bot or is deactivated, and so cannot approve", name).Hintf("name a person")
	}
	return Member{}, change.Errorf(change.ErrInvalid, "the server has no user %q", name).Hintf("give the name as their profile has it, or their user id")
}

// OwnAccount is the error for a token that is an approver's own. Aerie would take each of
// that approver's answers for one of its own posts.
func OwnAccount(name string) error {
	return change.Errorf(change.ErrForbidden, "the token is that of %s, who is an approver", name).Hintf("make a bot for Aerie, and use its token")
}

// CheckAttendance returns a problem for the owner if cards or messages would reach nobody. Each approver
// must be in the first channel, and at least one in each of the others. isIn asks the server.
func CheckAttendance(channels []string, approvers []Member, isIn func(channel string, who Member) (bool, error)) (problem, err error) {
	people := slices.DeleteFunc(slices.Clone(approvers), Member.cannotApprove)
	if len(people) == 0 {
		return change.Errorf(change.ErrForbidden, "no approver is a person with an active account").Hintf("reactivate the account, or run aerie chat setup with another approver"), nil
	}
	for _, channel := range channels {
		var absent []Member
		for _, who := range people {
			in, err := isIn(channel, who)
			if err != nil {
				return nil, err
			}
			if !in {
				absent = append(absent, who)
			}
		}
		if len(absent) == len(people) || (absent != nil && channel == channels[0]) {
			return change.Errorf(change.ErrForbidden, "the approver %s is not in the channel %q, so what Aerie posts there does not reach them", absent[0].Name, channel).
				Hintf("add them to that channel"), nil
		}
	}
	return nil, nil
}

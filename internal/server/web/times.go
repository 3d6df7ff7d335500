package web

import "time"

// when writes a time in the owner's zone, as short as it can be read without doubt.
func (s *Site) when(t time.Time) string {
	now := s.LocalNow()
	switch t = t.In(now.Location()); {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006, 15:04")
	case t.YearDay() == now.YearDay():
		return t.Format("today, 15:04")
	}
	return t.Format("Mon 2 Jan, 15:04")
}

// zoned writes a time in its own zone, and names that. A job can have another zone than its owner.
func zoned(t time.Time) string { return t.Format("Mon 2 Jan 2006, 15:04 MST") }

// zoneName spells out the one zone whose name says nothing on another device.
func zoneName(name string) string {
	if name == "Local" {
		return "the zone of Aerie's machine"
	}
	return name
}

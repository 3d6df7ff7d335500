package config

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// convert is the decoder's hook. It turns text into the other types, since that is
// all that a variable can hold, and never guesses the other way: YAML has already
// made 83 of 0123. Its errors do not quote the value, which may be a secret.
func convert(from, to reflect.Type, value any) (any, error) {
	written, isText := value.(string)
	switch {
	case to == reflect.TypeFor[time.Duration]():
		return duration(written)
	case to == reflect.TypeFor[Preset]() && isText:
		return Preset{Name: written}, nil
	case to == reflect.TypeFor[Command]() && from.Kind() != reflect.Slice:
		return nil, errors.New("must be a list of the program and its arguments, such as [hermes, doctor]; it runs without a shell")
	case to == reflect.TypeFor[Activation]() && written == "launchd":
		return []string{written}, nil
	case to == reflect.TypeFor[Activation]() && from.Kind() != reflect.Slice:
		return nil, errors.New("must be the word launchd, or a list of the program and its arguments, such as [hermes, gateway, restart]")
	case to == reflect.TypeFor[[]int64]() && isText:
		return strings.Split(written, ","), nil
	case (to == reflect.TypeFor[[]int64]() || to == reflect.TypeFor[Names]()) && from.Kind() != reflect.Slice:
		return []any{value}, nil
	}
	switch to.Kind() {
	case reflect.Bool:
		return truth(value)
	case reflect.Int64:
		if n, err := strconv.ParseInt(strings.TrimSpace(written), 10, 64); err == nil {
			return n, nil
		}
		if from.Kind() != reflect.Int {
			return nil, errors.New("must be a whole number")
		}
	case reflect.String:
		if !isText {
			return nil, errors.New("must be text; put it in quotes")
		}
	case reflect.Slice:
		if from.Kind() != reflect.Slice {
			return nil, errors.New("must be a list, with a dash before each entry")
		}
	case reflect.Struct:
		if from.Kind() != reflect.Map {
			return nil, errors.New("must hold keys with their values")
		}
	default:
	}
	return value, nil
}

func duration(written string) (time.Duration, error) {
	unit := time.Duration(1)
	written = strings.ReplaceAll(written, " ", "")
	if days, ok := strings.CutSuffix(written, "d"); ok {
		written, unit = days+"h", 24
	}
	d, err := time.ParseDuration(written)
	if err != nil || d*unit <= 0 {
		return 0, errors.New("must be a length of time with its unit, such as 30m, 72h or 3d")
	}
	return d * unit, nil
}

func truth(value any) (bool, error) {
	if b, ok := value.(bool); ok {
		return b, nil
	}
	written, _ := value.(string)
	switch strings.ToLower(written) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

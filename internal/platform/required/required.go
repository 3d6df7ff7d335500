// Package required checks that a constructor was given all that it needs, so that a mistake in the
// wiring stops the start and is not found by a nil pointer hours later.
package required

import (
	"fmt"
	"reflect"
)

// Fields fails if a pointer, function or interface of a Config is nil, unless its tag is `optional:""`.
func Fields[Config any](c Config) error { return check(reflect.ValueOf(c)) }

func check(config reflect.Value) error {
	for field, value := range config.Fields() {
		_, optional := field.Tag.Lookup("optional")
		switch kind := value.Kind(); {
		case kind == reflect.Struct && field.Anonymous:
			if err := check(value); err != nil {
				return err
			}
		case !optional && (kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Interface) && value.IsNil():
			return fmt.Errorf("%s lacks its %s", config.Type(), field.Name)
		}
	}
	return nil
}

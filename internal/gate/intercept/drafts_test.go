package intercept

import (
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func TestACredentialOnDiskIsNeverSent(t *testing.T) {
	const onDisk = "api_key: Xk29fjq81LmzPq7\npassword: Zq81mfk29LxwPa3\n"
	f := NewEarlierFile("/a", change.Holding(onDisk), change.Holding("a: 1\napi_key: Xk29fjq81LmzPq7\npassword:  Zq81mfk29LxwPa3\n"))
	assert.Lacks(t, string(f.Base64), "Xk29", "Zq81")
	assert.Equal(t, string(f.Content(onDisk)), "a: 1\napi_key: Xk29fjq81LmzPq7\npassword:  [masked]\n")
}

// Package controller has no kinds, so it need not be type-checked.
package controller

import "context"

type Widget struct{ Run func(context.Context) }

// A wrong token may be one letter from the right one: it stays neither in the address bar nor in the history.
history.replaceState(null, "", location.pathname);

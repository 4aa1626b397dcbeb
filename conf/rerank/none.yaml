name: none
by: null

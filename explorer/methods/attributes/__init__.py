from explorer.methods.spec import Method

METHODS: tuple[Method, ...] = ()

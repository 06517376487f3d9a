STORE_SOURCES := $(wildcard store/*.c)
TIDY_SOURCES += $(STORE_SOURCES)

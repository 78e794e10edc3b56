# Each target sets up .venv, with ROS 2 inside it where wheels of it exist.
# Those wheels have no build for a Python later than that of .python-version.
PINNED := $(shell cat .python-version)
PYTHON ?= $(if $(shell command -v python$(PINNED)),python$(PINNED),python3)
VENV := .venv
EXTRAS := $(if $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m)),[ros])

# ROS 2's wheels must not meet a ROS 2 that the shell has sourced.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH RMW_IMPLEMENTATION _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint clean

demo: $(VENV)/installed
	$(VENV)/bin/gwr demo $(SOURCE)

test: $(VENV)/tools
	$(VENV)/bin/pytest $(ARGS)

lint: $(VENV)/tools
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

clean:
	rm -rf $(VENV) build gwr_ros/action gwr_ros/msg gwr_ros/srv gwr_ros/*.so *.egg-info

$(VENV)/installed: .python-version CMakeLists.txt pyproject.toml setup.py $(wildcard action/* config/* launch/*.py msg/* requirements/* srv/*)
	@[ -z "$(EXTRAS)" ] || $(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] > tuple(map(int, "$(PINNED)".split("."))))' \
	  || { echo "ROS 2's wheels need Python $(PINNED) or an earlier one: install it, or name it with make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --editable ".$(EXTRAS)"
	touch $@

$(VENV)/tools: $(VENV)/installed
	$(VENV)/bin/pip install --requirement requirements/development.txt
	touch $@

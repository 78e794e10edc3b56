# Each target sets up .venv, with ROS 2 inside it where wheels of it exist.
PYTHON ?= python3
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

$(VENV)/installed: CMakeLists.txt pyproject.toml setup.py $(wildcard action/* config/* launch/*.py msg/* requirements/* srv/*)
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --editable ".$(EXTRAS)"
	touch $@

$(VENV)/tools: $(VENV)/installed
	$(VENV)/bin/pip install --requirement requirements/development.txt
	touch $@

"""Run with: python3 -B -m unittest discover -s tools/kernels/tests -t tools"""

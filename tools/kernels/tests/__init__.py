"""Run with: python3 -B -m unittest discover -s tools/kernels -t tools"""

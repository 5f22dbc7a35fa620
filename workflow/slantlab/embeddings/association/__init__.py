"""The association test: does one embedding rate a category of words differently?"""

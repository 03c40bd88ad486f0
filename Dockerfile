FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/buzzsite \
    && /opt/buzzsite/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --create-home --uid 1000 buzzsite && install -d -o buzzsite -m 700 /data
COPY --from=build /opt/buzzsite /opt/buzzsite
ENV PATH=/opt/buzzsite/bin:$PATH BUZZSITE_DATA_DIR=/data HF_HOME=/data/models
USER buzzsite
WORKDIR /home/buzzsite
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["buzzsite"]
CMD ["serve", "--host", "0.0.0.0"]
